"""From AT-SPI's elements to Tandem's nodes. Nothing here needs a display or a bus, so any source can use it."""
