package dev.ashlar.bench;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A suite's command line: {@code --quick} for fewer and shorter rounds, {@code --NAME VALUE} pairs,
 * and anything else for JMH.
 */
public record Settings(boolean quick, Map<String, String> named, List<String> jmh) {
  static Settings parse(List<String> arguments) {
    boolean quick = false;
    Map<String, String> named = new HashMap<>();
    List<String> jmh = new ArrayList<>();
    for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
      String argument = rest.next();
      if (argument.equals("--quick")) {
        quick = true;
      } else if (argument.startsWith("--") && rest.hasNext()) {
        named.put(argument.substring(2), rest.next());
      } else {
        jmh.add(argument);
      }
    }
    return new Settings(quick, named, jmh);
  }

  /** Whether {@code --only} lets a cell or a benchmark method of this name run. */
  public boolean selects(String name) {
    return Pattern.compile(named.getOrDefault("only", "")).matcher(name).find();
  }

  public int number(String name, int fallback) {
    String given = named.get(name);
    return given == null ? fallback : Integer.parseInt(given);
  }
}
