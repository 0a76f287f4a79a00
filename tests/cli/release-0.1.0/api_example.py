import memlint

text = """
func.func @f() {
  %a = memref.alloc() : memref<4xf32>
  return
}
"""
for finding in memlint.check_text(text):
    print(finding.place.line, finding.level, finding.rule, finding.message)
