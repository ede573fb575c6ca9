/* The survey: finds triggers that no event has told us of, by listing directories a little at a time. It takes the
 * baseline at the first start, catches up after a gap, and looks into what a rename or a reference brings in
 * reach. What it finds becomes a doubt. The event loop owns it. */
#pragma once

#include "manager.h"

typedef struct Survey Survey;

typedef struct SurveyProgress {
        bool running;
        usec_t started; /* monotonic */
        uint64_t directories;
} SurveyProgress;

int survey_new(Survey **ret);
void survey_free(Survey *survey);

/* In the background. */
void survey_everything(Manager *manager);
void survey_everything_in(Manager *manager, const char *dir);
SurveyProgress survey_progress(const Survey *survey);
/* Whether there may be triggers that have been here all along, and have no record. */
bool survey_is_behind(Manager *manager);
/* Whether the present survey follows a gap, and an earlier one was completed or its ledger lost. */
bool survey_is_after_gap(Manager *manager);

/* Each works until `until`, and returns whether there is more. */
bool survey_work_urgent(Manager *manager, usec_t until);
bool survey_work_background(Manager *manager, usec_t until);

/* While the background survey runs, looks now at a git directory or venv that is about to be used. */
void survey_hurry(Manager *manager, const char *dir);
/* Takes in a link that has just been made anywhere on this path. Returns whether the feed could be drained. */
bool survey_settle_path(Manager *manager, const char *path);
