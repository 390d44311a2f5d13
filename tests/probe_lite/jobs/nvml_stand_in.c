/* A stand-in for libnvidia-ml.so.1: an old driver, and a GPU that is lost at the third reading. */
#include <string.h>

typedef unsigned long long u64;
struct pci { char legacy[16]; unsigned domain, bus, device; };
struct field { unsigned id, scope; long long time, latency; unsigned type, status; u64 value; };
struct event { void *device; u64 type, data; };
static int gpu, readings, events;

int nvmlInitWithFlags(unsigned flags) { return 0; }
int nvmlDeviceGetHandleByUUID(char *uuid, void **out) { *out = &gpu; return strcmp(uuid, "GPU-abc") ? 6 : 0; }
int nvmlDeviceGetIndex(void *h, unsigned *out) { *out = 5; return 0; }
int nvmlDeviceGetPciInfo_v3(void *h, struct pci *out) { out->bus = 0x9b; return 0; }
int nvmlDeviceGetClockInfo(void *h, int clock, unsigned *out) { *out = 1755; return ++readings > 2 ? 15 : 0; }
int nvmlDeviceGetCurrentClocksThrottleReasons(void *h, u64 *out) { *out = 0x20; return 0; }
int nvmlDeviceGetTemperature(void *h, int sensor, unsigned *out) { *out = 88; return 0; }
int nvmlDeviceGetPowerUsage(void *h, unsigned *out) { *out = 650500; return 0; }
int nvmlDeviceGetUtilizationRates(void *h, unsigned *out) { *out = 99; return 0; }
int nvmlDeviceGetTotalEccErrors(void *h, int kind, int counter, u64 *out) { *out = 2; return kind ? 0 : 3; }
int nvmlEventSetCreate(void **out) { *out = &events; return 0; }
int nvmlDeviceRegisterEvents(void *h, u64 types, void *set) { return types == 8 ? 0 : 3; }
int nvmlEventSetWait_v2(void *set, struct event *out, unsigned ms) {
    out->data = 79;
    return readings == 2 && !events++ ? 0 : 10;
}
int nvmlDeviceGetFieldValues(void *h, int count, struct field *fields) {
    for (int i = 0; i < count; i++) {
        fields[i].type = 3;
        fields[i].value = 7;
    }
    return 0;
}
