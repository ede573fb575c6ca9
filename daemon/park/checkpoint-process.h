/* The helper's other job: saving a checkpoint, with the rights of the run's user.
 *
 * The request is {uid, project, occasion, started, awaited, age, size, file_size, volume, earlier}, where the last two
 * name an earlier checkpoint. The answer is {volume, id} or {problem}. */
#pragma once

#include "base/json.h"

json_t *checkpoint_process_save(int socket, const json_t *request);
