/* Makes the Nth allocation or the Nth write fail. A test raises N until its work no longer gets that far. */
#pragma once

#include <stdbool.h>

typedef enum Fault {
        FAULT_NONE,
        FAULT_ALLOCATION, /* ours or jansson's */
        FAULT_SQLITE_ALLOCATION,
        FAULT_DISK_FULL,  /* a write of SQLite's */
        FAULT_DISK_ERROR, /* a write, sync or truncation of SQLite's */
        FAULT_CRASH,      /* the process ends at one of those, with half of a write done and this status */
} Fault;

#define FAULT_CRASH_STATUS 99

/* Before SQLite or jansson is first used. */
void faults_install(void);
/* Lets `n` pass. Then one fails, or with `lasting` all the rest. */
void faults_arm(Fault fault, unsigned n, bool lasting);
/* Returns whether any failed. */
bool faults_disarm(void);
