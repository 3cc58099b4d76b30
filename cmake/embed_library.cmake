# cmake -DOUTPUT=FILE.cpp -DFILES=a.stan;b.stan -P embed_library.cmake
# Writes the definition of jrjc::check::embedded_files().
set(entries "")
foreach(path IN LISTS FILES)
  get_filename_component(name ${path} NAME)
  file(READ ${path} text)
  string(APPEND entries "      {\"stdlib/${name}\", R\"jrjc_stan(${text})jrjc_stan\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"compiler/check/library_index.h\"\n\n"
     "std::vector<jrjc::SourceFile> jrjc::check::embedded_files() {\n  return {\n${entries}  };\n}\n")
