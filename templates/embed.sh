#!/bin/sh
# Prints the C source that defines template_text() for the files given.
set -eu

printf '#include "base/template.h"\n\n#include <stdlib.h>\n\n'
printf 'str template_text(const char *name)\n{\n    (void)name;\n'
for file in "$@"; do
    printf '    if (!strcmp(name, "%s")) {\n' "${file#templates/}"
    printf '        static const unsigned char bytes[] = {\n'
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    printf '        0};\n        return (str){(const char *)bytes, sizeof bytes - 1};\n    }\n'
done
printf '    abort();\n}\n'
