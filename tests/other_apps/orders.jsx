// An order desk made of MUI's own components, with nothing added for the sake of tests.
import {
  Alert, AppBar, Autocomplete, Button, Container, Dialog, DialogActions, DialogContent,
  DialogContentText, DialogTitle, FormControl, FormControlLabel, InputLabel, Menu, MenuItem,
  Select, Snackbar, Stack, Switch, Tab, Tabs, TextField, Toolbar, Typography,
} from '@mui/material';
import { DataGrid } from '@mui/x-data-grid';
import { DatePicker, LocalizationProvider } from '@mui/x-date-pickers';
import { AdapterDayjs } from '@mui/x-date-pickers/AdapterDayjs';
import dayjs from 'dayjs';
import { useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';

const get = path => fetch(path).then(answer => answer.json());
const post = (path, body) =>
  fetch(path, { method: 'POST', body: JSON.stringify(body) }).then(answer => answer.json());

function CustomerField({ value, onChange }) {
  const [typed, setTyped] = useState('');
  const [options, setOptions] = useState([]);
  useEffect(() => {
    let current = true;
    const search = () =>
      get(`/api/customers?q=${encodeURIComponent(typed)}`).then(found => current && setOptions(found));
    const debounce = setTimeout(search, 250);
    return () => {
      current = false;
      clearTimeout(debounce);
    };
  }, [typed]);
  return (
    <Autocomplete
      options={options}
      filterOptions={all => all}
      value={value}
      onChange={(_, customer) => onChange(customer)}
      onInputChange={(_, text) => setTyped(text)}
      renderInput={params => <TextField {...params} label="Customer" />}
    />
  );
}

function NewOrder({ onPlaced }) {
  const [order, setOrder] = useState({ customer: null, product: '', quantity: '1', due: null, gift: false });
  const change = fields => setOrder(old => ({ ...old, ...fields }));
  const place = () => post('/api/orders', { ...order, due: order.due?.format('YYYY-MM-DD') }).then(onPlaced);
  return (
    <Stack spacing={2} sx={{ width: 420 }}>
      <CustomerField value={order.customer} onChange={customer => change({ customer })} />
      <FormControl>
        <InputLabel id="product">Product</InputLabel>
        <Select labelId="product" label="Product" value={order.product} onChange={e => change({ product: e.target.value })}>
          {['Desk', 'Desk lamp', 'Chair', 'Armchair', 'Shelf'].map(product => (
            <MenuItem key={product} value={product}>{product}</MenuItem>
          ))}
        </Select>
      </FormControl>
      <TextField label="Quantity" type="number" value={order.quantity} onChange={e => change({ quantity: e.target.value })} />
      <DatePicker label="Delivery date" referenceDate={dayjs('2031-03-01')} value={order.due} onChange={due => change({ due })} />
      <FormControlLabel label="Gift wrap" control={<Switch checked={order.gift} onChange={(_, gift) => change({ gift })} />} />
      <Button variant="contained" onClick={place}>Place order</Button>
    </Stack>
  );
}

function Orders({ say }) {
  const [rows, setRows] = useState(null);
  const [menu, setMenu] = useState(null);
  const [chosen, setChosen] = useState(null);
  const [asking, setAsking] = useState(false);
  const [reason, setReason] = useState('');
  const load = () => get('/api/orders').then(setRows);
  useEffect(() => void load(), []);
  const act = async (verb, body, done) => {
    await post(`/api/orders/${verb}`, { id: chosen.id, ...body });
    setAsking(false);
    say(`Order ${chosen.id} ${done}`);
    load();
  };
  const actions = ({ row }) => (
    <Button size="small" onClick={event => (setChosen(row), setMenu(event.currentTarget))}>Actions</Button>
  );
  const columns = [
    { field: 'id', headerName: 'Order', width: 120 },
    { field: 'customer', headerName: 'Customer', width: 200 },
    { field: 'product', headerName: 'Product', width: 140 },
    { field: 'quantity', headerName: 'Quantity', type: 'number' },
    { field: 'due', headerName: 'Delivery', width: 140 },
    { field: 'status', headerName: 'Status', width: 140 },
    { field: 'actions', headerName: '', sortable: false, renderCell: actions },
  ];
  return (
    <div style={{ height: 480 }}>
      <DataGrid rows={rows ?? []} columns={columns} loading={!rows} disableRowSelectionOnClick />
      <Menu anchorEl={menu} open={!!menu} onClose={() => setMenu(null)}>
        <MenuItem onClick={() => (setMenu(null), act('ship', {}, 'shipped'))}>Ship</MenuItem>
        <MenuItem onClick={() => (setMenu(null), setReason(''), setAsking(true))}>Cancel</MenuItem>
      </Menu>
      <Dialog open={asking} onClose={() => setAsking(false)}>
        <DialogTitle>Cancel order {chosen?.id}?</DialogTitle>
        <DialogContent>
          <DialogContentText>{chosen?.customer} will be told by email.</DialogContentText>
          <TextField label="Reason" variant="standard" fullWidth value={reason} onChange={e => setReason(e.target.value)} />
        </DialogContent>
        <DialogActions>
          <Button onClick={() => setAsking(false)}>Keep order</Button>
          <Button color="error" onClick={() => act('cancel', { reason }, 'cancelled')}>Cancel order</Button>
        </DialogActions>
      </Dialog>
    </div>
  );
}

function Desk() {
  const [tab, setTab] = useState(0);
  const [toast, setToast] = useState({ open: false });
  const say = text => setToast({ open: true, text });
  return (
    <LocalizationProvider dateAdapter={AdapterDayjs}>
      <AppBar position="static">
        <Toolbar><Typography variant="h6">Order desk</Typography></Toolbar>
      </AppBar>
      <Container>
        <Tabs value={tab} onChange={(_, next) => setTab(next)} sx={{ mb: 2 }}>
          <Tab label="Orders" />
          <Tab label="New order" />
        </Tabs>
        {tab === 0 ? <Orders say={say} /> : <NewOrder onPlaced={({ id }) => (say(`Order ${id} placed`), setTab(0))} />}
      </Container>
      <Snackbar key={toast.text} open={toast.open} autoHideDuration={20000} onClose={() => setToast({ ...toast, open: false })}>
        <Alert severity="success">{toast.text}</Alert>
      </Snackbar>
    </LocalizationProvider>
  );
}

createRoot(document.getElementById('root')).render(<Desk />);
