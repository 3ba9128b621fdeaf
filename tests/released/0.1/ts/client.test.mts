// A program that was written for release 0.1. Its parts run in one process, to share a device.
import "./host.mjs";
import "./planner.mjs";
import "./one_call.mjs";
import "./engine.mjs";
import "./measuring.mjs";
