#include "lang/protocol.h"

#include "base/text.h"

const char *protocol_name(Protocol protocol)
{
    static const char *const names[] = {"simple", "extended", "prepared"};
    return names[protocol];
}

bool protocol_parse(const char *name, Protocol *protocol)
{
    for (Protocol candidate = PROTOCOL_SIMPLE; candidate <= PROTOCOL_PREPARED; candidate++) {
        if (str_equal(name, protocol_name(candidate))) {
            *protocol = candidate;
            return true;
        }
    }
    return false;
}
