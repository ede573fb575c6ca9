#include "api/calls-service.h"

#include "protocol/varlink.h"

static const char description[] = {
#include "interface.h"
        0};

static int call_get_info(Call *call) {
        return call_reply(call, json_pack("{s:s, s:s, s:s, s:s, s:[s, s]}", "vendor", "Handoff", "product", "handoffd",
                                          "version", HANDOFF_VERSION, "url", "man:handoffd(8)", "interfaces",
                                          "org.varlink.service", VARLINK_INTERFACE));
}

static int call_get_description(Call *call) {
        if (!streq(json_string_value(json_object_get(call->parameters, "interface")) ?: "", VARLINK_INTERFACE))
                return call_invalid(call, "interface");
        return call_reply(call, json_pack("{s:s}", "description", description));
}

const Method service_methods[] = {
        {"org.varlink.service.GetInfo", call_get_info, .freshness = FRESHNESS_NONE},
        {"org.varlink.service.GetInterfaceDescription", call_get_description, .freshness = FRESHNESS_NONE},
        {0},
};
