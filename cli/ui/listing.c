#include "ui/listing.h"

#include "client/client.h"

typedef struct Printer {
        const Listing *listing;
        Output *out;
        bool json;
        size_t count;
} Printer;

static void print_element(Printer *printer, json_t *element) {
        const Listing *listing = printer->listing;
        Output *out = printer->out;

        if (printer->json) {
                buffer_puts(&out->ready, listing->endless ? "" : printer->count == 0 ? "[\n" : ",\n");
                if (json_format(element, 0, &out->ready) < 0)
                        out->ready.failed = true;
                buffer_puts(&out->ready, listing->endless ? "\n" : "");
                return;
        }

        if (printer->count == 0 && listing->head) {
                output_styled(out, STYLE_DIM, "%s", listing->head);
                output_newline(out);
        }
        listing->show(out, element);
}

static int print_page(json_t *elements, void *userdata) {
        Printer *printer = userdata;

        for (size_t i = 0; i < json_array_size(elements); i++)
                if (!printer->listing->keep ||
                    printer->listing->keep(json_array_get(elements, i), printer->listing->userdata)) {
                        print_element(printer, json_array_get(elements, i));
                        printer->count++;
                }
        return output_flush(printer->out);
}

static int print_end(Printer *printer) {
        if (printer->json)
                buffer_puts(&printer->out->ready, printer->count == 0 ? "[]\n" : "\n]\n");
        else if (printer->count == 0)
                output_line(printer->out, "%s", printer->listing->nothing);
        return output_flush(printer->out);
}

int listing_print_array(const Invocation *invocation, const Listing *listing, json_t *elements) {
        _cleanup_(output_close) Output out;
        Printer printer = {listing, &out, invocation_has(invocation, "json")};

        output_open(&out, STDOUT_FILENO);
        return print_page(elements, &printer) ?: print_end(&printer);
}

int listing_print(const Invocation *invocation, const Listing *listing, json_t *parameters) {
        _cleanup_(client_done) Client client = CLIENT_INIT;
        _cleanup_json_ json_t *owned = parameters;
        _cleanup_(output_close) Output out;
        Printer printer = {listing, &out, invocation_has(invocation, "json")};
        int r;

        output_open(&out, STDOUT_FILENO);
        r = client_connect(&client, invocation->socket);
        if (r < 0)
                return r;
        if (listing->endless)
                client.timeout = CLIENT_FOREVER;

        r = client_pages(&client, listing->method, TAKE_PTR(owned), listing->key, print_page, &printer);
        return r < 0 || listing->endless ? r : print_end(&printer);
}
