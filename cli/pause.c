#include "pause.h"

#include "client.h"
#include "format.h"
#include "output.h"

int pause_for(const char *socket, usec_t span) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_(output_close) Output out;
        _cleanup_json_ json_t *reply = NULL;
        const char *until;
        int r;

        output_open(&out, STDOUT_FILENO);
        r = client_connect(&client, socket);
        if (r >= 0)
                r = client_call(&client, "Pause", json_pack("{sI}", "seconds", (json_int_t) (span / USEC_PER_SEC)),
                                &reply);
        if (r < 0)
                return r;

        until = reply_text(reply, "until");
        if (until) {
                output_line(&out, "Paused until %s (%s): what would be held loads, and is flagged.", FORMAT_TIME(until),
                            FORMAT_AGO(until));
                output_line(&out, "To end it sooner: sudo handoff resume");
        } else
                output_line(&out, "Holds are in force.");
        return output_flush(&out);
}
