"""What a rule is to the engine: variables, a tree of nodes, and its control-flow graph."""
