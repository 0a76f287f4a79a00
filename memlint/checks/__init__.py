"""Each check reads the core, and gives faults and proofs."""
