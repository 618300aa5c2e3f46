#include "cli/chooser.h"

#include "base/scoped.h"

#include <stdio.h>
#include <unistd.h>

static const unsigned char PLATE[] =
    "title      = \"An empty plate\";\n"
    "units      = { length = \"mm\"; };\n"
    "parameters = { film = 10; air = 20; };\n"
    "domain     = { size = [200, 120]; cells = [200, 120]; thickness = 2; material = \"steel\"; };\n"
    "initial    = 20;\n"
    "boundaries = ( { name = \"faces\"; on = [\"zmin\", \"zmax\"]; convection = \"film\"; ambient = \"air\"; } );\n"
    "time       = { end = 120; step = 0.2; };\n"
    "output     = { every = 5; };\n";
static const hs_example_file PLATE_FILE = {"empty.cfg", PLATE, sizeof PLATE - 1};
static const hs_example EMPTY = {"empty", "An empty plate, to draw on", &PLATE_FILE, 1};

static const hs_example *example_at(int entry) {
    return entry ? &hs_examples[entry - 1] : &EMPTY;
}

int hs_chooser_list(hs_chooser_entry entries[HS_MOST_ENTRIES]) {
    for (int i = 0; i <= hs_example_count; i++)
        entries[i] = (hs_chooser_entry){example_at(i)->name, example_at(i)->title};
    return hs_example_count + 1;
}

// An example that is open. Its input files, if it has any, lie in a temporary folder.
typedef struct {
    const hs_example *example;
    char *folder, *path, *text;
    hs_play *play;
} open_example;

static void close_example(open_example *open) {
    hs_play_destroy(open->play);
    for (int i = 1; open->folder && i < open->example->file_count; i++) {
        g_autofree char *path = g_build_filename(open->folder, open->example->files[i].name, NULL);
        unlink(path);
    }
    if (open->folder) rmdir(open->folder);
    g_free(open->folder);
    g_free(open->path);
    g_free(open->text);
}

static hs_status load_example(hs_loader loader, open_example *open, hs_error *error) {
    const hs_example_file *files = open->example->files;
    g_autoptr(GError) failure = NULL;
    if (open->example->file_count > 1) open->folder = g_dir_make_tmp("heatsim-XXXXXX", &failure);
    for (int i = 1; !failure && i < open->example->file_count; i++) {
        g_autofree char *path = g_build_filename(open->folder, files[i].name, NULL);
        g_file_set_contents(path, (const char *)files[i].bytes, (gssize)files[i].size, &failure);
    }
    if (failure) return HS_FAIL(error, "cannot unpack the example: %s", failure->message);
    loader.request.config = open->path = g_build_filename(open->folder ? open->folder : "", files[0].name, NULL);
    loader.request.text = open->text = g_strndup((const char *)files[0].bytes, files[0].size);
    return hs_play_create(loader, &open->play, error);
}

// Returns the entry that the user opens, or -1 if the window closes.
static int wait_for_choice(hs_link *link) {
    g_autofree hs_window_message *message = g_new(hs_window_message, 1);
    for (hs_link_collect(link, message); !message->closed; hs_link_collect(link, message)) {
        for (int i = 0; i < message->command_count; i++)
            if (message->commands[i].kind == HS_VIEW_COMMAND_OPEN) return (int)message->commands[i].number;
        hs_link_wait(link, 1);
    }
    return -1;
}

void hs_chooser_feed(hs_loader loader, hs_link *link) {
    for (int entry = wait_for_choice(link); entry >= 0;) {
        HS_SCOPED(close_example) open_example open = {example_at(entry), NULL, NULL, NULL, NULL};
        hs_error error;
        const hs_status status = load_example(loader, &open, &error);
        if (status != HS_OK) {
            fprintf(stderr, "error: %s\n", error.message);
            hs_link_send_notice(link, error.message, true);
        }
        entry = status == HS_OK ? hs_play_feed(open.play, link) : wait_for_choice(link);
    }
}
