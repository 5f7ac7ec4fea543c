package dev.ashlar.bench.maps;

import dev.ashlar.bench.Race;

/** Something that looks keys up in maps. */
interface Engine {
  /** Loads maps, untimed, in place of the ones before. */
  void load(MapData data) throws Exception;

  /** Adds to the race what does a cell's work on the loaded maps, if this engine can. */
  void enter(Race race, Cell cell) throws Exception;
}
