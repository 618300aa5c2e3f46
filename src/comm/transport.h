// What comm.c needs of a message-passing library. A fault of the library itself ends every rank at once.
#pragma once

#include "comm/comm.h"

typedef struct hs_wires hs_wires;

typedef struct {
    hs_status (*open)(uint64_t key, hs_wires **wires, hs_seat *seat, int *launched, hs_error *error);
    void (*close)(hs_wires *wires);
    // Gives every rank each one's `bytes`. A rank that has `given_up` meanwhile answers its neighbours' swaps with
    // nothing.
    void (*meet)(hs_wires *wires, const void *own, int bytes, void *all, bool given_up);
    // Rank r has put counts[r] bytes at offsets[r].
    void (*gather)(hs_wires *wires, void *all, const int *counts, const int *offsets);
    void (*broadcast)(hs_wires *wires, int from, void *data, int bytes);
    void (*send)(hs_wires *wires, int rank, const void *data, int bytes);
    void (*receive)(hs_wires *wires, int rank, void *data, int bytes);
    void (*start_swap)(hs_wires *wires, const int neighbours[2], const hs_mailbox *mail, int bytes);
    bool (*finish_swap)(hs_wires *wires); // false if a neighbour has given up
} hs_transport;

// Null in a build without MPI.
extern const hs_transport *const hs_mpi_transport;
