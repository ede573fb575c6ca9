/* What a worker that has been taken over could say to the daemon. Whatever is accepted survives the ledger. */
#include "fuzz.h"
#include "inspect/directive.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
        _cleanup_json_ json_t *json = json_loadb((const char *) data, size, 0, NULL), *stored = NULL;
        _cleanup_(directives_done) Directives directives = {0}, loaded = {0};

        if (!json || directives_from_json(json, &directives) < 0)
                return 0;

        stored = directives_to_json(&directives);
        require(stored && directives_from_json(stored, &loaded) >= 0 && loaded.count == directives.count);
        return 0;
}
