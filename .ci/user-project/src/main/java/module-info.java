module example {
  requires dev.ashlar.aggregate;
}
