#include "report/notice-desktop.h"

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/strv.h"

void desktop_done(Desktop *desktop) {
        desktop_clear(desktop);
        map_done(&desktop->listeners);
}

int desktop_count_listener(Desktop *desktop, uid_t uid, int change) {
        intptr_t count = (intptr_t) map_get(&desktop->listeners, &uid, sizeof uid) + change;

        if (count > 0)
                return map_put(&desktop->listeners, &uid, sizeof uid, (void *) count);

        map_remove(&desktop->listeners, &uid, sizeof uid);
        return 0;
}

bool desktop_has_listener(const Desktop *desktop, uid_t uid) {
        return map_get(&desktop->listeners, &uid, sizeof uid);
}

void desktop_add(Desktop *desktop, const Slot *slot, const Process *loader, bool waiting) {
        DesktopNotice *notice = desktop_has_listener(desktop, slot->uid)
                                        ? array_push(&desktop->notices, &desktop->count, sizeof *notice)
                                        : NULL;

        if (!notice)
                return;

        *notice = (DesktopNotice){slot->id, loader->pid, loader->exe ? strdup(loader->exe) : NULL, .waiting = waiting};
        if (loader->uid == slot->uid && loader->argv)
                (void) strv_copy(loader->argv, &notice->argv);
}

void desktop_clear(Desktop *desktop) {
        for (; desktop->count > 0; desktop->count--) {
                free(desktop->notices[desktop->count - 1].exe);
                strv_free(desktop->notices[desktop->count - 1].argv);
        }
        free(TAKE_PTR(desktop->notices));
}
