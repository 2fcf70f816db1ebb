-- The three scene workloads, over one array for each field. gopher-lua calls start, run and
-- checksum. LuaJIT gets FFI arrays, and answers requests on its standard input.
local sqrt = math.sqrt
local n, px, py, vx, vy, tick

local function column(count)
  if jit then return require("ffi").new("double[?]", count + 1) end
  return {}
end

local workloads = {}

function workloads.integrate(n, px, py, vx, vy, dt)
  for i = 1, n do
    px[i] = px[i] + vx[i] * dt
    py[i] = py[i] + vy[i] * dt
  end
end

function workloads.particles(n, px, py, vx, vy, dt)
  local fall, drag = 9.8 * dt, 0.9999
  for i = 1, n do
    local u, v = vx[i] * drag, (vy[i] - fall) * drag
    local x, y = px[i] + u * dt, py[i] + v * dt
    if y < 0 then y, v = -y, -v end
    if x < 0 then x, u = -x, -u elseif x > 1000 then x, u = 2000 - x, -u end
    px[i], py[i], vx[i], vy[i] = x, y, u, v
  end
end

function workloads.steer(n, px, py, vx, vy, dt)
  local sqrt = sqrt
  for i = 1, n do
    local x, y = px[i], py[i]
    local dx, dy = 500 - x, 500 - y
    local d = sqrt(dx * dx + dy * dy) + 1e-9
    local u, v = vx[i] + dx / d * 0.5, vy[i] + dy / d * 0.5
    local speed = sqrt(u * u + v * v)
    if speed > 60 then u, v = u * 60 / speed, v * 60 / speed end
    px[i], py[i], vx[i], vy[i] = x + u * dt, y + v * dt, u, v
  end
end

function start(name, count)
  n, tick = count, workloads[name]
  px, py, vx, vy = column(n), column(n), column(n), column(n)
  for i = 0, n - 1 do
    px[i + 1], py[i + 1] = i * 37 % 1000, i * 91 % 997
    vx[i + 1], vy[i + 1] = i * 13 % 101 - 50, i * 29 % 103 - 51
  end
end

function run(ticks)
  for _ = 1, ticks do tick(n, px, py, vx, vy, 1 / 60) end
end

function checksum()
  local total = 0
  for i = 1, n do total = total + (px[i] + py[i]) end
  return total
end

if jit then
  start(arg[1], tonumber(arg[2]))
  for line in io.lines() do
    local ticks = tonumber(line)
    run(ticks)
    io.write(string.format("%.17g\n", ticks == 0 and checksum() or 0))
    io.flush()
  end
end
