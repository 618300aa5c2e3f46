// `heatsim example`: lists the built-in examples, or writes one into the current folder.
#include "cli/commands.h"
#include "cli/examples.h"
#include "cli/report.h"
#include "io/files.h"
#include "problem/names.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static json_t *example_json(const hs_example *example) {
    json_t *files = json_array();
    for (int i = 0; i < example->file_count; i++) files = hs_json_append(files, json_string(example->files[i].name));
    return json_pack("{ss so}", "title", example->title, "files", files);
}

static hs_status list_examples(bool json, hs_error *error) {
    if (!json) {
        for (int i = 0; i < hs_example_count; i++) printf("%-12s %s\n", hs_examples[i].name, hs_examples[i].title);
        puts("\n`heatsim example NAME` writes one into this folder.");
        return HS_OK;
    }
    json_t *all = json_object();
    for (int i = 0; i < hs_example_count; i++)
        all = hs_json_set(all, hs_examples[i].name, example_json(&hs_examples[i]));
    return hs_json_print(json_pack("{so}", "examples", all), error);
}

static hs_status find_example(const char *name, const hs_example **example, hs_error *error) {
    const char *names[HS_MOST_EXAMPLES + 1] = {0};
    for (int i = 0; i < hs_example_count; i++) {
        *example = &hs_examples[i];
        names[i] = hs_examples[i].name;
        if (strcasecmp(name, names[i]) == 0 || strcasecmp(name, hs_examples[i].files[0].name) == 0) return HS_OK;
    }
    return HS_REJECT(error, NULL, "there is no example \"%s\"%s", name, hs_names_suggest(names, name).text);
}

static bool is_there_unchanged(const hs_example_file *file) {
    struct stat facts;
    if (stat(file->name, &facts) != 0 || !S_ISREG(facts.st_mode) || (size_t)facts.st_size != file->size) return false;
    FILE *in = fopen(file->name, "rb");
    if (!in) return false;
    size_t same = 0;
    while (same < file->size && fgetc(in) == file->bytes[same]) same++;
    fclose(in);
    return same == file->size;
}

// Sets *made once the file has been created, so that the caller knows to remove it after a failure.
static hs_status write_file(const hs_example_file *file, bool *made, hs_error *error) {
    FILE *out = fopen(file->name, "wbx");
    if (!out) return hs_file_write_failed(file->name, errno, error);
    *made = true;
    const bool whole = fwrite(file->bytes, 1, file->size, out) == file->size;
    return fclose(out) == 0 && whole ? HS_OK : hs_file_write_failed(file->name, errno, error);
}

// Writes all of the example's files or none. An input file that already exists with the same contents is left in place.
static hs_status write_example(const hs_example *example, hs_error *error) {
    const int count = example->file_count;
    bool kept[HS_MOST_EXAMPLE_FILES] = {0}, made[HS_MOST_EXAMPLE_FILES] = {0};
    for (int i = 0; i < count; i++) {
        const hs_example_file *file = &example->files[i];
        kept[i] = i > 0 && is_there_unchanged(file);
        if (!kept[i] && hs_file_exists(file->name))
            return HS_REJECT(error, &(hs_origin){.file = file->name},
                             "this is here already, so nothing was written; move it, or go to another folder");
    }
    hs_status status = HS_OK;
    for (int i = 0; i < count && status == HS_OK; i++)
        if (!kept[i]) status = write_file(&example->files[i], &made[i], error);
    for (int i = 0; i < count && status != HS_OK; i++)
        if (made[i]) unlink(example->files[i].name);
    return status;
}

hs_status hs_command_example(const hs_options *options, hs_error *error) {
    if (!options->request.config) return list_examples(options->json, error);
    const hs_example *example = NULL;
    HS_TRY(find_example(options->request.config, &example, error));
    HS_TRY(write_example(example, error));
    if (options->json) return hs_json_print(example_json(example), error);
    for (int i = 0; i < example->file_count; i++) printf("%s%s", i ? ", " : "Wrote ", example->files[i].name);
    printf("\nRun it with `heatsim run %s`.\n", example->files[0].name);
    return HS_OK;
}
