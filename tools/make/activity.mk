# The bare filter step has no public interface, so the program that times it is built like a test.
bench: $(BUILD)/tests/nodes/kalman/time_step
$(BUILD)/tests/nodes/kalman/time_step: %: %.o $(LIBRARY_OBJECTS)
	$(LINK) $^ $(LIBS) -o $@
