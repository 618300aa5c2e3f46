// A thread that does one job at a time, while its owner goes on.
#pragma once

#include "base/error.h"

typedef struct hs_worker hs_worker;
typedef hs_status hs_job(void *context, hs_error *error);

// On failure *worker is null.
hs_status hs_worker_create(hs_job *job, void *context, hs_worker **worker, hs_error *error);
// Lets a job that is under way finish. Accepts null.
void hs_worker_destroy(hs_worker *worker);

// The worker must be idle.
void hs_worker_start(hs_worker *worker);
// Each reports a job that failed: once the worker is idle, and at once.
hs_status hs_worker_wait(hs_worker *worker, hs_error *error);
hs_status hs_worker_poll(hs_worker *worker, hs_error *error);
