// The three scene workloads, over one array for each field, written so that they vectorise.
// Each line of standard input is a number of ticks to run. The answer to 0 is the checksum.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COLUMNS long n, double *restrict px, double *restrict py, double *restrict vx, double *restrict vy

static const double dt = 1.0 / 60;

static void integrate(COLUMNS) {
  for (long i = 0; i < n; i++) {
    px[i] += vx[i] * dt;
    py[i] += vy[i] * dt;
  }
}

static void particles(COLUMNS) {
  for (long i = 0; i < n; i++) {
    double u = vx[i] * 0.9999, v = (vy[i] - 9.8 * dt) * 0.9999;
    double x = px[i] + u * dt, y = py[i] + v * dt;
    px[i] = x < 0 ? -x : x > 1000 ? 2000 - x : x;
    vx[i] = (x < 0) | (x > 1000) ? -u : u;
    py[i] = y < 0 ? -y : y;
    vy[i] = y < 0 ? -v : v;
  }
}

static void steer(COLUMNS) {
  for (long i = 0; i < n; i++) {
    double dx = 500 - px[i], dy = 500 - py[i], d = sqrt(dx * dx + dy * dy) + 1e-9;
    double u = vx[i] + dx / d * 0.5, v = vy[i] + dy / d * 0.5, speed = sqrt(u * u + v * v);
    vx[i] = speed > 60 ? u * 60 / speed : u;
    vy[i] = speed > 60 ? v * 60 / speed : v;
    px[i] += vx[i] * dt;
    py[i] += vy[i] * dt;
  }
}

static double *column(long n) { return aligned_alloc(64, (n + 7) / 8 * 64); }

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  void (*tick)(COLUMNS) = !strcmp(argv[1], "integrate") ? integrate : !strcmp(argv[1], "particles") ? particles : steer;
  long n = atol(argv[2]), ticks;
  double *px = column(n), *py = column(n), *vx = column(n), *vy = column(n);
  for (long i = 0; i < n; i++) {
    px[i] = i * 37 % 1000, py[i] = i * 91 % 997;
    vx[i] = i * 13 % 101 - 50, vy[i] = i * 29 % 103 - 51;
  }
  while (scanf("%ld", &ticks) == 1) {
    double total = 0;
    for (long t = 0; t < ticks; t++) tick(n, px, py, vx, vy);
    for (long i = 0; ticks == 0 && i < n; i++) total += px[i] + py[i];
    printf("%.17g\n", total);
    fflush(stdout);
  }
  return 0;
}
