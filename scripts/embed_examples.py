#!/usr/bin/env python3
"""Prints the C table of src/cli/examples.h.

python embed_examples.py FILE...

Each .cfg file is an example, and the files after it are its inputs.
"""

import re
import sys
from pathlib import Path


def as_c(data: bytes) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in data) + '"'


def title_of(config: Path) -> str:
    found = re.search(r'^title\s*=\s*"(.*)";', config.read_text(encoding="utf-8"), re.MULTILINE)
    if not found:
        sys.exit(f"{config} needs a title")
    return found[1]


def main() -> None:
    examples: list[list[Path]] = []
    for path in map(Path, sys.argv[1:]):
        if path.suffix == ".cfg":
            examples.append([])
        examples[-1].append(path)
    print('#include "cli/examples.h"')
    print(f'_Static_assert({len(examples)} <= HS_MOST_EXAMPLES, "too many examples");')
    print(f'_Static_assert({max(map(len, examples))} <= HS_MOST_EXAMPLE_FILES, "too many files");')
    print(f"const int hs_example_count = {len(examples)};\nconst hs_example hs_examples[] = {{")
    for files in examples:
        print(f'{{"{files[0].stem}", {as_c(title_of(files[0]).encode())}, (const hs_example_file[]){{')
        for file in files:
            data = file.read_bytes()
            print(f'{{"{file.name}", (const unsigned char *){as_c(data)}, {len(data)}}},')
        print(f"}}, {len(files)}}},")
    print("};")


if __name__ == "__main__":
    main()
