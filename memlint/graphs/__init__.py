"""Control-flow, region and call graphs."""
