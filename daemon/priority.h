/* The daemon's standing with the scheduler. Other programs' opens wait for it, so it must not wait for them. */
#pragma once

/* As far as it is allowed to. Threads and children that start later inherit it. */
void priority_raise(void);
