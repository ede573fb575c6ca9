/* The judge: answers the opens that the gate has referred. The event loop owns it, and it never waits: an open
 * that cannot be decided yet is tried again in a later turn, while the gate keeps its deadline. */
#pragma once

#include "manager.h"

typedef struct Judge Judge;

int judge_new(Judge **ret);
/* Denies what is still undecided. Call it before the gate is freed. */
void judge_free(Manager *manager);

/* Takes the gate's new requests, and tries all that wait. Returns when to try again, or 0 if none waits. */
usec_t judge_work(Manager *manager);
/* A user has decided something, so the opens that wait for one are looked at again. */
void judge_reconsider(Judge *judge);
/* The user has rejected what is in this slot, so no open waits for it any longer. */
void judge_stop_asking(Judge *judge, int64_t slot);
/* Whether any open waits for its user. */
bool judge_is_asking(const Judge *judge);
