#include "window/film.h"

#include "base/phrase.h"
#include "new_file.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// H.264 needs even sizes. A palette for each frame spares ffmpeg from holding the whole of a GIF in memory.
static const struct {
    const char *ending;
    int rate;
    const char *options;
} FORMATS[] = {
    [HS_FILM_MP4] = {".mp4", 25,
                     "-vf vflip,pad=ceil(iw/2)*2:ceil(ih/2)*2:color=0xdde5ec -pix_fmt yuv420p -preset veryfast -crf 18 "
                     "-movflags +faststart -f mp4"},
    [HS_FILM_GIF] =
        {".gif", 10,
         "-vf vflip,split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=none -f gif"},
};

struct hs_film {
    hs_new_file file;
    int rate;
    size_t bytes; // of a picture
    void (*wake)(void);
    GPid encoder;
    int pipe;
    GThread *thread;

    GMutex lock;
    GCond changed;
    uint32_t *latest; // a picture that the thread has yet to take, or null
    gint64 end;       // when the recording was stopped; G_MAXINT64 until then
    bool is_done, is_whole;
};

static bool write_all(int descriptor, const char *bytes, size_t count) {
    while (count) {
        const ssize_t written = write(descriptor, bytes, count);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return false;
        bytes += written;
        count -= (size_t)written;
    }
    return true;
}

// Waits until a time, and for a first picture. Swaps in any new picture, and returns the film's end.
static gint64 await_frame(hs_film *film, gint64 due, uint32_t **picture) {
    g_mutex_lock(&film->lock);
    while (film->end == G_MAXINT64 && !*picture && !film->latest) g_cond_wait(&film->changed, &film->lock);
    while (film->end == G_MAXINT64 && g_cond_wait_until(&film->changed, &film->lock, due)) continue;
    if (film->latest) {
        free(*picture);
        *picture = g_steal_pointer(&film->latest);
    }
    const gint64 end = film->end;
    g_mutex_unlock(&film->lock);
    return end;
}

// If the encoder falls more than a second behind, the frames that it has missed are left out.
static void *feed_encoder(void *context) {
    hs_film *film = context;
    uint32_t *picture = NULL;
    bool is_whole = true;
    gint64 due = g_get_monotonic_time();
    for (bool goes_on = true; goes_on && is_whole;) {
        const gint64 end = await_frame(film, due, &picture);
        goes_on = due < end;
        is_whole = picture && write_all(film->pipe, (const char *)picture, film->bytes);
        due = MAX(due + G_TIME_SPAN_SECOND / film->rate, MIN(g_get_monotonic_time(), end) - G_TIME_SPAN_SECOND);
    }
    free(picture);
    is_whole &= close(film->pipe) == 0;
    int outcome = -1;
    while (waitpid(film->encoder, &outcome, 0) < 0 && errno == EINTR) continue;
    g_mutex_lock(&film->lock);
    film->is_whole = is_whole && outcome == 0;
    film->is_done = true;
    g_mutex_unlock(&film->lock);
    film->wake();
    return NULL;
}

// The file's name is an argument of its own, and "file:" keeps it from being taken for an option or an address.
static hs_status start_encoder(hs_film *film, const char *program, const char *options, const int size[2],
                               hs_error *error) {
    const hs_phrase fixed = hs_phrase_format("-loglevel error -y -f rawvideo -pixel_format bgr0 -video_size %dx%d "
                                             "-framerate %d -i pipe:0 %s",
                                             size[0], size[1], film->rate, options);
    g_auto(GStrv) words = g_strsplit(fixed.text, " ", 0);
    g_autofree char *output = g_strconcat("file:", film->file.path, NULL);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    g_ptr_array_add(arguments, (char *)program);
    for (char **word = words; *word; word++) g_ptr_array_add(arguments, *word);
    g_ptr_array_add(arguments, output);
    g_ptr_array_add(arguments, NULL);
    g_autoptr(GError) failure = NULL;
    if (g_spawn_async_with_pipes(NULL, (char **)arguments->pdata, NULL,
                                 G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_CLOEXEC_PIPES, NULL,
                                 NULL, &film->encoder, &film->pipe, NULL, NULL, &failure))
        film->thread = g_thread_try_new("film", feed_encoder, film, &failure);
    if (film->thread) return HS_OK;
    if (film->encoder) close(film->pipe);
    unlink(film->file.path);
    return HS_FAIL(error, "Cannot start ffmpeg: %s", failure->message);
}

static void destroy(hs_film *film) {
    g_cond_clear(&film->changed);
    g_mutex_clear(&film->lock);
    free(film->latest);
    free(film);
}

hs_status hs_film_start(const char *name, hs_film_format format, const int size[2], void (*wake)(void), hs_film **film,
                        hs_error *error) {
    *film = NULL;
    g_autofree char *program = g_find_program_in_path("ffmpeg");
    if (!program)
        return HS_FAIL(error, "Recording needs ffmpeg, which is not on the PATH; install the package ffmpeg.");
    hs_film *made = malloc(sizeof *made);
    if (!made) return HS_OUT_OF_MEMORY(error);
    *made = (hs_film){
        .rate = FORMATS[format].rate, .bytes = sizeof(uint32_t) * size[0] * size[1], .wake = wake, .end = G_MAXINT64};
    g_mutex_init(&made->lock);
    g_cond_init(&made->changed);
    hs_status status = hs_new_file_claim(name, FORMATS[format].ending, &made->file, error);
    if (status == HS_OK) status = start_encoder(made, program, FORMATS[format].options, size, error);
    if (status == HS_OK)
        *film = made;
    else
        destroy(made);
    return status;
}

void hs_film_show(hs_film *film, uint32_t *pixels) {
    g_mutex_lock(&film->lock);
    free(film->latest);
    film->latest = pixels;
    g_cond_signal(&film->changed);
    g_mutex_unlock(&film->lock);
}

void hs_film_stop(hs_film *film) {
    g_mutex_lock(&film->lock);
    film->end = MIN(film->end, g_get_monotonic_time());
    g_cond_signal(&film->changed);
    g_mutex_unlock(&film->lock);
}

bool hs_film_is_done(hs_film *film) {
    g_mutex_lock(&film->lock);
    const bool is_done = film->is_done;
    g_mutex_unlock(&film->lock);
    return is_done;
}

hs_status hs_film_finish(hs_film *film, hs_error *message) {
    hs_film_stop(film);
    g_thread_join(film->thread);
    const hs_status status = film->is_whole ? HS_OK : HS_FAILED;
    if (status != HS_OK) unlink(film->file.path);
    hs_error_set(message, NULL,
                 status == HS_OK ? "Saved %s" : "ffmpeg could not make %s; its message is in the terminal.",
                 film->file.path);
    destroy(film);
    return status;
}
