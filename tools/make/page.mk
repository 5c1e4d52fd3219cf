# The live page's style sheet and script are string literals in the program.
$(BUILD)/tools/runnel/page_server.o: PRIVATE = -I$(BUILD)
$(BUILD)/tools/runnel/page_server.o tidy-flags: $(BUILD)/tools/runnel/page.css.inc \
    $(BUILD)/tools/runnel/page.js.inc
