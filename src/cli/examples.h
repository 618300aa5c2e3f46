// The configs that ship inside the program. scripts/embed_examples.py makes the table from configs/.
#pragma once

#include <stddef.h>

enum { HS_MOST_EXAMPLES = 64, HS_MOST_EXAMPLE_FILES = 16 };

typedef struct {
    const char *name;
    const unsigned char *bytes;
    size_t size;
} hs_example_file;

typedef struct {
    const char *name, *title;
    const hs_example_file *files; // the config, and then its input files
    int file_count;
} hs_example;

extern const hs_example hs_examples[];
extern const int hs_example_count;
