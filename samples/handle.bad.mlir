// No table describes the pool's ops, so that the missing release cannot be seen. The warning says so.
func.func @scratch(%size: index) {
  %block = "pool.alloc"(%size) : (index) -> !pool.block
  "pool.clear"(%block) : (!pool.block) -> ()
  return
}
