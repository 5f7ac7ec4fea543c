package dev.ashlar.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.ashlar.memory.MemoryPool;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compiles and runs each java block of the README and the docs. A block is a run of statements that
 * is given its imports, a {@code MemoryPool pool} and a scratch {@code Path dir}. It must leak
 * nothing, and a comment after {@code System.out.println(...)} must be part of what it prints.
 */
class DocsTest {
  private static final Path ROOT = Path.of("..");
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```java$(.*?)^```$");
  private static final Pattern PRINTS = Pattern.compile("System\\.out\\.println\\(.*; // (.*)");
  private static final Pattern EXPORT = Pattern.compile("exports ([\\w.]+);");
  private static final String JDK_PACKAGES =
      "io lang.foreign math nio.channels nio.file time util util.concurrent.atomic";

  /** The code begins with the end of the line that opens its block. */
  private record Example(String page, int line, String code) {
    String className() {
      return page.replaceAll("\\W", "_") + "_" + line;
    }

    /** Keeps the page's line numbers, for the compiler's messages and for stack traces. */
    String source(String imports) {
      return "%s public class %s { public static void run(MemoryPool pool, Path dir) throws Exception {%s%s}}"
          .formatted(imports, className(), "\n".repeat(line - 1), code);
    }
  }

  @TempDir Path scratch;

  @TestFactory
  Stream<DynamicTest> everyExampleRuns() throws IOException {
    List<Example> examples = new ArrayList<>(examples(ROOT));
    examples.addAll(examples(ROOT.resolve("docs")));
    compile(examples);
    URLClassLoader loader =
        new URLClassLoader(new URL[] {scratch.toUri().toURL()}, getClass().getClassLoader());
    return examples.stream()
        .map(example -> dynamicTest(example.className(), () -> run(example, loader)));
  }

  private static List<Example> examples(Path directory) throws IOException {
    List<Example> examples = new ArrayList<>();
    try (DirectoryStream<Path> pages = Files.newDirectoryStream(directory, "*.md")) {
      for (Path page : pages) {
        String text = Files.readString(page);
        for (Matcher block = BLOCK.matcher(text); block.find(); ) {
          int line = (int) text.substring(0, block.start(1)).lines().count();
          examples.add(new Example(page.getFileName().toString(), line, block.group(1)));
        }
      }
    }
    return examples;
  }

  private static String imports() throws IOException {
    List<String> packages = new ArrayList<>();
    Stream.of(JDK_PACKAGES.split(" ")).forEach(name -> packages.add("java." + name));
    for (String module : List.of("core", "format", "aggregate")) {
      String descriptor = Files.readString(ROOT.resolve(module, "src/main/java/module-info.java"));
      EXPORT.matcher(descriptor).results().forEach(export -> packages.add(export.group(1)));
    }
    return packages.stream().map("import %s.*;"::formatted).collect(joining());
  }

  private void compile(List<Example> examples) throws IOException {
    String imports = imports();
    List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", scratch.toString()));
    for (Example example : examples) {
      Path file = scratch.resolve(example.className() + ".java");
      arguments.add(Files.writeString(file, example.source(imports)).toString());
    }
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int exit =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, errors, arguments.toArray(String[]::new));
    assertThat(exit).as(errors.toString(UTF_8)).isZero();
  }

  private void run(Example example, ClassLoader loader) throws Exception {
    PrintStream console = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try (MemoryPool pool = MemoryPool.unlimited()) {
      loader
          .loadClass(example.className())
          .getMethod("run", MemoryPool.class, Path.class)
          .invoke(null, pool, Files.createTempDirectory(scratch, null));
    } finally {
      System.setOut(console);
    }
    PRINTS
        .matcher(example.code())
        .results()
        .forEach(comment ->
            assertThat(printed.toString(UTF_8)).as(example.className()).contains(comment.group(1)));
  }
}
