"""Each module or package with a `main()` is a benchmark that `script/bench NAME` runs."""
