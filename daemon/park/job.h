/* A job: one request to a process that is started for it, and that process's answers. Each message is JSON that ends in
 * a NUL. The event loop never blocks on a job, and has another turn whenever there is news of it. */
#pragma once

#include <systemd/sd-event.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/json.h"
#include "parser/spawner.h"

/* A larger file is not parked. ~/.claude.json, the largest that people have, reaches a few megabytes. */
#define JOB_FILE_SIZE_MAX ((int64_t) 8 << 20)
#define JOB_MESSAGE_MAX ((size_t) 256 << 20)

typedef struct Job {
        sd_event_source *source; /* NULL unless it is running */
        int socket, lifeline;
        Buffer output, input;
        size_t sent;
        usec_t deadline;
} Job;

/* These two make a running job of a zeroed one. The first has the spawner fork the process. The second asks a service
 * that listens at `path`. */
int job_spawn(Job *job, sd_event *event, Spawner *spawner, SpawnedMain function);
int job_connect(Job *job, sd_event *event, const char *path);
/* `fd` goes with it, unless that is negative. */
int job_send(Job *job, const json_t *request, int fd);
/* 1 with a message, 0 if there is none yet, and -EPIPE once the process has ended. */
int job_receive(Job *job, json_t **ret);
/* Has the kernel kill the process. job_receive() says when it is dead. */
void job_kill(Job *job);
/* Kills it too. */
void job_done(Job *job);

/* These are the process's, and block. `ret_fd` may be NULL. */
int job_read_request(int socket, json_t **ret, int *ret_fd);
/* Takes the reference. */
int job_write_answer(int socket, json_t *answer);
