function work(n)
  -- table.concat puts every part on the stack, so long lists are joined in chunks.
  local chunks, parts, count = {}, {}, 0
  for i = 0, n - 1 do
    count = count + 1
    parts[count] = "item " .. i .. " of " .. n
    if count == 1000 or i == n - 1 then
      chunks[#chunks + 1] = table.concat(parts, ", ", 1, count)
      count = 0
    end
  end
  return #table.concat(chunks, ", ")
end
