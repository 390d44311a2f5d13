/* A stand-in for the calls of libcuda.so.1 that the probe makes. gpu_stand_in.py moves its events. */
#include <string.h>
#include <unistd.h>

struct event { volatile int is_reached; double seconds; };
volatile int capturing, queries_in_capture, locked, blocked_queries;

int cuEventQuery(struct event *event) {
    if (capturing) queries_in_capture++;
    if (locked) blocked_queries++;
    while (locked) usleep(1000); /* another thread holds the context's lock */
    return event->is_reached ? 0 : 600;
}
int cuEventElapsedTime(float *milliseconds, struct event *start, struct event *end) {
    if (capturing) queries_in_capture++;
    *milliseconds = (end->seconds - start->seconds) * 1000;
    return start->is_reached && end->is_reached ? 0 : 600;
}
int cuStreamIsCapturing(void *stream, int *status) { *status = capturing; return 0; }
int cuThreadExchangeStreamCaptureMode(int *mode) { return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetUuid(char *uuid, int device) { memset(uuid, device, 16); return 0; }
