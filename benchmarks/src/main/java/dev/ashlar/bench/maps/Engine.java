package dev.ashlar.bench.maps;

import dev.ashlar.bench.Race;

/** Something that looks keys up in maps. */
interface Engine {
  /** Loads maps, untimed, in place of the ones before. */
  void load(MapData data) throws Exception;

  /** Adds to the race what does a cell's work on the loaded maps, if this engine can. */
  void enter(Race race, Cell cell) throws Exception;

  /** Scales the times of a contender, one run of which is {@code share} of a cell's work. */
  static Race.Contender scaled(double share, Race.Contender contender) {
    return new Race.Contender() {
      @Override
      public Object answer() throws Exception {
        return contender.answer();
      }

      @Override
      public long time(int times) throws Exception {
        int runs = (int) Math.ceil(times / Math.max(share, 1));
        return Math.round(contender.time(runs) / (runs * share) * times);
      }
    };
  }
}
