package dev.ashlar.cli;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Sizes as people write them: {@code 4096}, {@code 256m}, {@code 1.5GiB}. Units are binary. */
final class ByteSize implements ITypeConverter<Long> {
  private static final Pattern SIZE = Pattern.compile("(\\d+(?:\\.\\d+)?) ?(?:([kmgt])i?)?b?");
  private static final String UNITS = "kmgt";

  @Override
  public Long convert(String text) {
    Matcher size = SIZE.matcher(text.toLowerCase(Locale.ROOT));
    if (!size.matches()) {
      throw new TypeConversionException("'" + text + "' is not a size such as 256m or 2g");
    }
    int exponent = size.group(2) == null ? 0 : 10 * (UNITS.indexOf(size.group(2)) + 1);
    return (long) Math.scalb(Double.parseDouble(size.group(1)), exponent);
  }
}
