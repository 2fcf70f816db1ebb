local sqrt = math.sqrt

local function advance(bodies, step)
  local n = #bodies
  for i = 1, n do
    local a = bodies[i]
    local x, y, z, mass, vx, vy, vz = a.x, a.y, a.z, a.mass, a.vx, a.vy, a.vz
    for j = i + 1, n do
      local b = bodies[j]
      local dx, dy, dz = x - b.x, y - b.y, z - b.z
      local d2 = dx * dx + dy * dy + dz * dz + 0.01
      local pull = step / (d2 * sqrt(d2))
      local onA, onB = b.mass * pull, mass * pull
      vx, vy, vz = vx - dx * onA, vy - dy * onA, vz - dz * onA
      b.vx = b.vx + dx * onB
      b.vy = b.vy + dy * onB
      b.vz = b.vz + dz * onB
    end
    a.vx, a.vy, a.vz = vx, vy, vz
    a.x, a.y, a.z = x + step * vx, y + step * vy, z + step * vz
  end
end

function work(steps)
  local bodies, total = {}, 0
  for i = 0, 4 do
    bodies[i + 1] = { x = i * 4, y = i * i, z = 2 - i, vx = 0, vy = i * 0.1, vz = 0.05, mass = i + 1 }
  end
  for _ = 1, steps do advance(bodies, 0.001) end
  for _, b in ipairs(bodies) do total = total + (b.x * b.x + b.y * b.y + b.z * b.z) end
  return total
end
