"""From a checkpoint's weights to the graphs and tables that the runtime loads."""
