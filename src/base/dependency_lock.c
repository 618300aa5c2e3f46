#include "base/dependency_lock.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void hs_dependencies_lock(void) {
    pthread_mutex_lock(&lock);
}

void hs_dependencies_unlock(void) {
    pthread_mutex_unlock(&lock);
}
