/** What every suite shares: running contenders side by side, and reporting ratios. */
@NullMarked
package dev.ashlar.bench;

import org.jspecify.annotations.NullMarked;
