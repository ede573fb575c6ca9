/* The checks of `handoff doctor`. They only look: none changes anything, or connects to any socket but ours. */
#pragma once

#include "base/json.h"
#include "policy/policy.h"

typedef enum Severity {
        SEVERITY_OK,
        SEVERITY_SKIPPED,
        SEVERITY_WARNING,
        SEVERITY_ERROR,
} Severity;

typedef struct Doctor {
        json_t *findings;
        Severity worst;
        bool out_of_memory;
} Doctor;

/* Every finding that is not SEVERITY_OK has a remedy. */
void doctor_report(Doctor *doctor, const char *check, Severity severity, const char *remedy, const char *format, ...)
        _printf_(5, 6);

void doctor_check_kernel(Doctor *doctor);
void doctor_check_inotify(Doctor *doctor);
/* Its health, its coverage and its ledger. Returns its pid, or 0 if it does not answer. */
pid_t doctor_check_daemon(Doctor *doctor, const char *socket);
/* `daemon` is the pid of ours, or 0. */
void doctor_check_listeners(Doctor *doctor, pid_t daemon);
void doctor_check_sockets(Doctor *doctor, const Policy *policy);
void doctor_check_agents(Doctor *doctor, const Policy *policy);
void doctor_check_sandbox(Doctor *doctor);
void doctor_check_hooks(Doctor *doctor, const char *socket);
void doctor_check_editors(Doctor *doctor);
