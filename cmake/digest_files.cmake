# Writes to OUTPUT a string literal with a digest of the contents of FILES.
set(digests "")
foreach(file IN LISTS FILES)
  file(SHA256 ${file} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 digest ${digests})
file(WRITE ${OUTPUT} "\"${digest}\"\n")
