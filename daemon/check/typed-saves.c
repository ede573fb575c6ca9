#include "check/typed-saves.h"

#include "base/digest.h"
#include "base/timing.h"

void typed_saves_add(TypedSaves *saves, const char *path, const Digest *content, bool executable, usec_t now) {
        saves->items[saves->count++ % TYPED_SAVES_MAX] =
                (TypedSave){digest_of(path, strlen(path)), *content, executable, now};
}

bool typed_saves_have(const TypedSaves *saves, const char *path, const Version *version, usec_t now) {
        for (size_t i = 0; i < saves->count && i < TYPED_SAVES_MAX; i++) {
                const TypedSave *save = &saves->items[i];
                Digest name;

                /* Typing a script does not make it executable. */
                if (version->type != FILE_REGULAR || !digest_equal(&save->content, &version->digest) ||
                    save->executable != version->executable || now > save->time + TYPED_SAVE_SPAN)
                        continue;

                name = digest_of(path, strlen(path));
                if (digest_equal(&save->path, &name))
                        return true;
        }
        return false;
}
