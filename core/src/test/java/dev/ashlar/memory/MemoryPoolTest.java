package dev.ashlar.memory;

import static dev.ashlar.memory.Layouts.BYTE;
import static dev.ashlar.memory.Layouts.LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ashlar.memory.MemoryPool.Backend;
import dev.ashlar.testing.Work;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryPoolTest {
  static Stream<Backend> backends() {
    return Stream.of(Backend.best(), Backend.PORTABLE).distinct();
  }

  @ParameterizedTest
  @CsvSource({"1,64", "64,64", "65,128", "256,256", "257,320", "65536,65536", "65537,81920"})
  void chargesTheSizeOfTheClass(long asked, long charged) {
    try (MemoryPool pool = MemoryPool.unlimited();
        Buffer buffer = pool.allocate(asked)) {
      assertThat(buffer.size()).isEqualTo(asked);
      assertThat(buffer.segment().address() % 64).isZero();
      assertThat(pool.used()).isEqualTo(charged);
    }
  }

  @Test
  void aRefusalAnywhereInTheTreeChangesNothing() {
    try (MemoryPool root = MemoryPool.withLimit(1024);
        MemoryPool child = root.child("scan", 4096);
        MemoryPool tight = child.child("decode", 128);
        Buffer _ = child.allocate(512)) {
      assertThatThrownBy(() -> child.allocate(1024))
          .isInstanceOf(MemoryLimitException.class)
          .hasMessageContaining("pool 'root' holds 512 of 1024 bytes and needs 1024 more");
      assertThatThrownBy(() -> tight.allocate(256)).hasMessageContaining("'root/scan/decode'");
      assertThat(List.of(root.used(), root.peak(), child.used(), child.peak())).containsOnly(512L);
      assertThat(tight.peak()).isZero();
      assertThat(child.available()).isEqualTo(512);
    }
  }

  @Test
  void aListenerMayFreeMemoryToMakeRoom() {
    Owned<Buffer> spillable = new Owned<>();
    MemoryListener host =
        new MemoryListener() {
          @Override
          public boolean acquire(long bytes) {
            spillable.close();
            return bytes <= 1024;
          }

          @Override
          public void release(long bytes) {}
        };
    try (MemoryPool root = MemoryPool.withLimit(1024);
        MemoryPool task = root.child("task", Long.MAX_VALUE, host)) {
      spillable.add(task.allocate(1024));
      task.allocate(1024).close();
      assertThatThrownBy(() -> task.allocate(2048)).hasMessageContaining("listener");
      assertThat(root.used()).isZero();
    }
  }

  @Test
  void anAdvanceIsChargedUpFrontAndResultsOutliveTheirPool() {
    try (MemoryPool root = MemoryPool.withLimit(4096)) {
      MemoryPool operator = root.child("operator");
      operator.keepInAdvance(4096);
      assertThatThrownBy(() -> root.allocate(64)).isInstanceOf(MemoryLimitException.class);
      operator.allocate(4096).close();
      try (Buffer _ = operator.allocate(1024)) {
        assertThat(root.used()).isEqualTo(4096);
        operator.closeIntoParent();
        assertThat(root.used()).isEqualTo(1024);
      }
      assertThat(root.used()).isZero();
    }
  }

  @Test
  void sharedBytesCountOnceAndGoWithTheirLastUser() {
    try (MemoryPool pool = MemoryPool.unlimited()) {
      Buffer whole = pool.allocateZeroed(1024);
      Buffer part = whole.slice(8, 8);
      whole.close();
      whole.close();
      assertThat(part.segment().get(LONG, 0)).isZero();
      assertThat(pool.used()).isEqualTo(Buffer.retainedSizeOf(List.of(part))).isEqualTo(1024);
      part.close();
      assertThat(pool.used()).isZero();
      assertThatThrownBy(whole::segment).hasMessageContaining("closed");
      assertThatThrownBy(part::hold).hasMessageContaining("closed");
    }
  }

  @ParameterizedTest
  @MethodSource("backends")
  void aLeakIsReportedAndStaysValidUntilClosed(Backend backend) {
    MemoryPool pool = MemoryPool.builder().backend(backend).build();
    Buffer leaked = pool.child("sort").allocateZeroed(128);
    assertThatThrownBy(pool::close).hasMessageContaining("pool 'root/sort' still holds 128 bytes");
    MemorySegment stale = leaked.segment();
    assertThat(stale.get(LONG, 0)).isZero();
    leaked.close();
    assertThatThrownBy(() -> stale.get(LONG, 0)).isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> pool.allocate(1)).hasMessageContaining("closed");
  }

  @Test
  void debugModeCatchesStaleSegmentsAndNamesLeaks() {
    MemoryPool pool = MemoryPool.builder().debug().build();
    Buffer freed = pool.allocate(8);
    MemorySegment stale = freed.segment();
    try (Buffer _ = pool.allocate(8)) {
      freed.close();
      assertThatThrownBy(() -> stale.get(LONG, 0)).isInstanceOf(IllegalStateException.class);
      assertThatThrownBy(pool::close)
          .satisfies(leak -> assertThat(leak.getSuppressed()).hasSize(1))
          .hasStackTraceContaining("was allocated here");
    }
  }

  @ParameterizedTest
  @MethodSource("backends")
  void threadsNeverShareASlotAndMayFreeEachOthers(Backend backend) {
    ConcurrentLinkedQueue<Buffer> handed = new ConcurrentLinkedQueue<>();
    try (MemoryPool pool = MemoryPool.builder().backend(backend).limit(8 << 20).build()) {
      IntStream.range(0, 20_000)
          .parallel()
          .forEach(i -> {
            Buffer made = pool.allocate(1 + (i * 7919L) % 40_000);
            made.segment().fill((byte) made.size());
            handed.add(made);
            try (Buffer taken = handed.remove()) {
              assertThat(taken.segment().get(BYTE, taken.size() - 1))
                  .isEqualTo((byte) taken.size());
            }
          });
      assertThat(pool.used()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1000, 64 << 10, 5 << 20})
  void freedPagesGoBackToTheSystemEvenBetweenLiveSlots(int size) {
    assumeTrue(Backend.best() == Backend.MMAP);
    try (MemoryPool pool = MemoryPool.withLimit(256 << 20);
        Owned<Buffer> buffers = Owned.create((160 << 20) / size, _ -> pool.allocateZeroed(size))) {
      long full = Work.residentBytes();
      for (int i = 0; i < buffers.size(); i++) {
        if (i % 31 != 0) {
          buffers.get(i).close();
        }
      }
      assertThat(full - Work.residentBytes()).isGreaterThan(90 << 20);
    }
  }

  @Test
  void memoryThatOneSizeFreesServesAnotherAsItIs() {
    try (MemoryPool pool = MemoryPool.unlimited();
        Owned<Buffer> _ = Owned.create(16, _ -> pool.allocate(1 << 20))) {
      try (Owned<Buffer> first = Owned.create(512, _ -> pool.allocate(64 << 10))) {
        first.forEach(buffer -> buffer.segment().fill((byte) 7));
      }
      // Memory that has been with the system reads as zeros.
      try (Buffer other = pool.allocate(1 << 20)) {
        assertThat(other.segment().get(BYTE, 0)).isEqualTo((byte) 7);
      }
    }
  }

  /** In order, whole slabs wait for other sizes; out of order, none is empty until late. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void idleSlabsStayWithinTheirBoundAndGoWithThePool(boolean shuffled) {
    List<MemorySegment> stale;
    try (MemoryPool pool = MemoryPool.builder().backend(Backend.PORTABLE).limit(64 << 20).build()) {
      List<Buffer> buffers = new ArrayList<>();
      IntStream.range(0, 12_000).forEach(_ -> buffers.add(pool.allocate(4096)));
      stale = buffers.stream().map(Buffer::segment).toList();
      if (shuffled) {
        Collections.shuffle(buffers, new Random(1));
      }
      buffers.forEach(Buffer::close);
      long kept = 4096 * stale.stream().filter(segment -> segment.scope().isAlive()).count();
      assertThat(kept).isLessThanOrEqualTo(pool.limit() / 16);
    }
    assertThat(stale).noneMatch(segment -> segment.scope().isAlive());
  }

  /** The buffers are never touched, so they cost addresses only. */
  @Test
  void adviceForManyLargeBuffersLeavesTheProcessItsMappings() {
    assumeTrue(Backend.best() == Backend.MMAP && Mman.spareAddresses() > 1L << 40);
    int before = Work.mappings();
    try (MemoryPool pool = MemoryPool.unlimited();
        Owned<Buffer> _ = Owned.create(24_000, _ -> pool.allocate(5 << 19))) {
      assertThat(Work.mappings() - before).isLessThan(40_000);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "unlimited, unlimited, 0, false",
    "unlimited, unlimited, 1, false",
    "unlimited, unlimited, 2, true",
    "unlimited, 3221225472, 0, true",
    "3221225472, unlimited, 0, true"
  })
  void noAddressesAreSpareUnderAQuota(String data, String addresses, String mode, boolean metered) {
    String limits =
        """
        Max data size             %s            unlimited            bytes
        Max stack size            8388608              unlimited            bytes
        Max address space         %s            unlimited            bytes
        """
            .formatted(data, addresses);
    assertThat(Mman.isMetered(limits, mode + "\n")).isEqualTo(metered);
  }
}
