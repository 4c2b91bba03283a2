# The libraries that `memgate run` loads into programs. They never have a sanitizer, coverage or
# hardening of their own, and are always optimised, since each malloc goes through them.

PRELOAD = pkg/record/preload
PRELOAD_FLAGS = -std=c17 -D_GNU_SOURCE -U_FORTIFY_SOURCE -Ipkg $(WARNINGS) -O2 -fPIC -fno-plt -fvisibility=hidden \
	-ffreestanding -fno-omit-frame-pointer -fasynchronous-unwind-tables
PRELOAD_LIBRARIES = $(addprefix $(BUILD)/$(PRELOAD)/,follow.so allocate.so hooks.so)
preload_objects = $(patsubst %,$(BUILD)/$(PRELOAD)/%.o,system strings process children choice $1)
CHECKER_PARTS = checker heap stacks lock

$(BUILD)/$(PRELOAD)/%.o: $(PRELOAD)/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) $(PRELOAD_FLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/$(PRELOAD)/follow.so: $(call preload_objects,follow recovery)
$(BUILD)/$(PRELOAD)/allocate.so: $(call preload_objects,$(CHECKER_PARTS) allocate mappings)
$(BUILD)/$(PRELOAD)/hooks.so: $(call preload_objects,$(CHECKER_PARTS) hooks)

$(PRELOAD_LIBRARIES):
	@echo "  LD $@"
	@$(CC) -shared -s -Wl,--as-needed,-z,initfirst,-z,now,-Bsymbolic-functions -o $@ $^

$(BUILD)/libraries.o: $(PRELOAD_LIBRARIES) templates/embed.sh
	@templates/embed.sh record/libraries.h library_bytes $(BUILD)/$(PRELOAD) $(PRELOAD_LIBRARIES) | \
		$(COMPILE) -x c -c -o $@ -
