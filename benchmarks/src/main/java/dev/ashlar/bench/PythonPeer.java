package dev.ashlar.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * A Python process that does a peer's work and times it on its own side. It runs statements sent to
 * it one at a time, so that it is idle while the others are timed.
 */
public final class PythonPeer implements AutoCloseable {
  private static final String SERVER =
      """
      import sys, time, timeit
      names = {}
      def nanos(statement, times):
          return round(timeit.Timer(statement, timer=time.perf_counter_ns, globals=names).timeit(times))
      names["nanos"] = nanos
      for line in sys.stdin:
          kind, code = line[0], bytes.fromhex(line[1:].strip()).decode()
          print(eval(code, names) if kind == "e" else exec(code, names), flush=True)
      """;

  private final Process process;
  private final Writer requests;
  private final BufferedReader replies;

  private PythonPeer(String variable, int threads) throws IOException {
    String python = System.getenv().getOrDefault(variable, "");
    if (!Files.isRegularFile(Path.of(python))) {
      throw new IllegalStateException(
          "this suite has Python peers: install micromamba, or set " + variable);
    }
    ProcessBuilder builder = new ProcessBuilder(python, "-c", SERVER);
    for (String name : List.of("OMP_NUM_THREADS", "POLARS_MAX_THREADS", "TOKIO_WORKER_THREADS")) {
      builder.environment().put(name, Integer.toString(threads));
    }
    process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    requests = process.outputWriter(UTF_8);
    replies = process.inputReader(UTF_8);
  }

  /** Starts the Python that has pyarrow, Polars and NumPy. */
  public static PythonPeer pyarrowAndPolars(int threads) throws IOException {
    return new PythonPeer("ASHLAR_PYTHON", threads);
  }

  /** Starts the Python that has DataFusion, with its own pyarrow. */
  public static PythonPeer dataFusion(int threads) throws IOException {
    return new PythonPeer("ASHLAR_DATAFUSION", threads);
  }

  /** Runs statements, which must print nothing. */
  public void exec(String statements) throws IOException {
    ask('x', statements);
  }

  /** Returns an expression's value, which must print as one line. */
  public String eval(String expression) throws IOException {
    return ask('e', expression);
  }

  /** Returns a contender that times the expression {@code work}, of one line. */
  public Race.Contender contender(String work, Callable<Object> answer) {
    return new Race.Contender() {
      @Override
      public Object answer() throws Exception {
        return answer.call();
      }

      @Override
      public long time(int times) throws IOException {
        return Long.parseLong(eval("nanos(r''' %s '''.strip(), %d)".formatted(work, times)));
      }
    };
  }

  @Override
  public void close() {
    process.destroy();
  }

  private String ask(char kind, String code) throws IOException {
    requests.write(kind + HexFormat.of().formatHex(code.getBytes(UTF_8)) + "\n");
    requests.flush();
    String reply = replies.readLine();
    if (reply == null) {
      throw new IOException("the Python peer failed on: " + code);
    }
    return reply;
  }
}
