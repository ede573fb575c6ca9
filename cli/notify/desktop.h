/* One desktop notification with buttons, over the session bus. Each new text takes the place of the last. */
#pragma once

#include <systemd/sd-bus.h>

#include "base/clock.h"

typedef struct Desktop {
        sd_bus *bus;
        uint32_t shown; /* the notification's id while it is on the screen, or 0 */
        void (*review)(void *userdata);
        void *userdata;
} Desktop;

/* Fails, and logs why, unless a notification server answers. The loop ends if the bus goes away. */
int desktop_open(Desktop *desktop, sd_event *event);
void desktop_done(Desktop *desktop);

/* `body` is plain text, with hostile parts made visible. With a `deadline` it is urgent, and stays for that long. */
int desktop_show(Desktop *desktop, const char *summary, const char *body, usec_t deadline);
