#include "model/settings.h"

static const struct setting_value *find(const struct settings *settings,
                                        const struct setting *setting)
{
    VEC_EACH (const struct setting_value, value, &settings->values) {
        if (value->setting == setting)
            return value;
    }
    return NULL;
}

int64_t settings_number(const struct settings *settings, const struct setting *setting)
{
    const struct setting_value *value = find(settings, setting);

    return value ? value->number : setting->fallback;
}

const char *const *settings_list(const struct settings *settings, const struct setting *setting)
{
    const struct setting_value *value = find(settings, setting);

    return value ? value->words : NULL;
}

const char *settings_text(const struct settings *settings, const struct setting *setting)
{
    const char *const *words = settings_list(settings, setting);

    return words ? words[0] : NULL;
}
