# Tracing every comparison takes most of a text parser's time, and its dictionary finds the same
# words. The readers of binary formats keep the tracing, for their magic numbers.
ifneq ($(findstring fuzzer,$(SANITIZE)),)
traced := $(addprefix $(BUILD)/obj/libroof/,binary/% profile/report/% input/unpack.o)
$(filter-out $(traced),$(LIB_OBJECTS)): SANITIZERS += -fno-sanitize-coverage=trace-cmp
endif
