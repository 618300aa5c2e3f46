#include "link.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct hs_link {
    GMutex lock;
    GCond changed;
    void (*wake)(void);
    hs_mail mail;
    bool unread;
    hs_canvas *lent;
    bool borrowed;
    hs_news news;
    int scenes;
};

hs_link *hs_link_create(void (*wake)(void), const hs_wishes *wishes) {
    hs_link *link = calloc(1, sizeof *link);
    if (!link) return NULL;
    g_mutex_init(&link->lock);
    g_cond_init(&link->changed);
    link->wake = wake;
    link->mail.wishes = *wishes;
    return link;
}

void hs_link_destroy(hs_link *link) {
    hs_scene_release(link->news.scene);
    g_cond_clear(&link->changed);
    g_mutex_clear(&link->lock);
    free(link);
}

static void unlock_for_feed(hs_link *link) {
    link->unread = true;
    g_cond_broadcast(&link->changed);
    g_mutex_unlock(&link->lock);
}

static void unlock_for_window(hs_link *link) {
    if (!link->mail.closed) link->wake();
    g_mutex_unlock(&link->lock);
}

void hs_link_send(hs_link *link, const hs_wishes *wishes, const hs_order *order) {
    g_mutex_lock(&link->lock);
    link->mail.wishes = *wishes;
    if (order && link->mail.order_count < HS_MOST_ORDERS) link->mail.orders[link->mail.order_count++] = *order;
    unlock_for_feed(link);
}

void hs_link_lend(hs_link *link, hs_canvas *canvas) {
    g_mutex_lock(&link->lock);
    link->lent = canvas;
    unlock_for_feed(link);
}

void hs_link_receive(hs_link *link, hs_news *news) {
    g_mutex_lock(&link->lock);
    *news = link->news;
    link->news.scene = NULL;
    link->news.canvas_back = false;
    g_mutex_unlock(&link->lock);
}

void hs_link_close(hs_link *link) {
    g_mutex_lock(&link->lock);
    link->mail.closed = true;
    link->lent = NULL;
    while (link->borrowed) g_cond_wait(&link->changed, &link->lock);
    unlock_for_feed(link);
}

bool hs_link_is_closed(hs_link *link) {
    g_mutex_lock(&link->lock);
    const bool closed = link->mail.closed;
    g_mutex_unlock(&link->lock);
    return closed;
}

void hs_link_collect(hs_link *link, hs_mail *mail) {
    g_mutex_lock(&link->lock);
    memcpy(mail, &link->mail, offsetof(hs_mail, orders) + (size_t)link->mail.order_count * sizeof(hs_order));
    link->mail.order_count = 0;
    link->unread = false;
    g_mutex_unlock(&link->lock);
}

void hs_link_wait(hs_link *link, double seconds) {
    const gint64 until = g_get_monotonic_time() + (gint64)(seconds * G_TIME_SPAN_SECOND);
    g_mutex_lock(&link->lock);
    while (!link->unread && g_cond_wait_until(&link->changed, &link->lock, until)) continue;
    g_mutex_unlock(&link->lock);
}

void hs_link_show(hs_link *link, hs_scene *scene) {
    g_mutex_lock(&link->lock);
    scene->serial = ++link->scenes;
    hs_scene_release(link->news.scene);
    link->news.scene = hs_scene_hold(scene);
    link->news.readout.inside = false;
    link->news.trouble.message[0] = '\0';
    unlock_for_window(link);
}

hs_canvas *hs_link_borrow(hs_link *link, hs_wishes *wishes) {
    g_mutex_lock(&link->lock);
    hs_canvas *canvas = link->lent;
    *wishes = link->mail.wishes;
    link->lent = NULL;
    link->borrowed = canvas != NULL;
    g_mutex_unlock(&link->lock);
    return canvas;
}

void hs_link_give_back(hs_link *link) {
    g_mutex_lock(&link->lock);
    link->borrowed = false;
    link->news.canvas_back = true;
    g_cond_broadcast(&link->changed);
    unlock_for_window(link);
}

void hs_link_report(hs_link *link, const hs_readout *readout) {
    g_mutex_lock(&link->lock);
    link->news.readout = *readout;
    unlock_for_window(link);
}

void hs_link_complain(hs_link *link, const char *trouble) {
    g_mutex_lock(&link->lock);
    snprintf(link->news.trouble.message, sizeof link->news.trouble.message, "%s", trouble);
    unlock_for_window(link);
}

void hs_link_hang_up(hs_link *link) {
    g_mutex_lock(&link->lock);
    link->news.hung_up = true;
    unlock_for_window(link);
}
