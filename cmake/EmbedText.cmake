# cmake -DINPUT=<file> -DOUTPUT=<file> -P EmbedText.cmake
# Writes a string literal for each line, as some compilers limit the length of one.
file(READ ${INPUT} text)
string(REPLACE "\n" ")text\"\nR\"text(" text "${text}")
file(WRITE ${OUTPUT} "R\"text(${text})text\"\n")
