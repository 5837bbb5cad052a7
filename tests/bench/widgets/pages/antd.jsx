import { DeleteOutlined, DownOutlined, EditOutlined, UploadOutlined } from "@ant-design/icons";
import {
  AutoComplete, Button, Cascader, Checkbox, Col, Collapse, DatePicker, Drawer, Dropdown, Form, Input, InputNumber, Menu,
  Modal, Popconfirm, Radio, Rate, Row, Segmented, Select, Slider, Space, Switch, Table, Tabs, Tag, TimePicker, Transfer,
  Tree, TreeSelect, Upload, message,
} from "antd";
import { useState } from "react";
import { show, useShared } from "./react.jsx";
import { COUNTRIES, did, people } from "./shared.js";

const options = (names) => names.map((name) => ({ value: name, label: name }));
const node = (name, children) => ({ value: name, key: name, label: name, title: name, children });
const PLACES = [node("Europe", [node("France", [node("Paris"), node("Lyon")]), node("Spain", [node("Madrid")])]), node("Asia", [node("Japan", [node("Osaka")])])];
const TEAMS = [node("Engineering", [node("Platform"), node("Mobile")]), node("Sales", [node("Retail"), node("Wholesale")])];

function Fields() {
  const [form] = Form.useForm();
  const initial = { plan: "Free", skills: ["Python"], seats: 3, billing: "Monthly", channels: ["Email"], volume: 30, view: "List", owner: "Alice" };
  const publish = (_, values) => {
    Object.assign(window.state, values, {
      start: values.start?.format("YYYY-MM-DD"),
      month: values.month?.format("YYYY-MM"),
      time: values.time?.format("HH:mm"),
      period: values.period?.map((day) => day?.format("YYYY-MM-DD")),
      file: values.file?.fileList.map((file) => file.name),
    });
  };
  useState(() => publish(null, initial));
  return (
    <Form form={form} name="account" labelCol={{ span: 6 }} wrapperCol={{ span: 16 }} initialValues={initial} onValuesChange={publish} onFinish={() => did("submit")}>
      <Row>
        <Col span={12}>
          <Form.Item label="Username" name="username"><Input /></Form.Item>
          <Form.Item label="Password" name="password"><Input.Password /></Form.Item>
          <Form.Item label="Plan" name="plan"><Select options={options(["Free", "Team", "Team Plus", "Enterprise"])} /></Form.Item>
          <Form.Item label="Country" name="country"><Select showSearch placeholder="Select a country" options={options(COUNTRIES)} /></Form.Item>
          <Form.Item label="Ships to" name="ships"><Select options={options(COUNTRIES)} /></Form.Item>
          <Form.Item label="Skills" name="skills"><Select mode="multiple" options={options(["Python", "Java", "JavaScript", "Rust", "Go"])} /></Form.Item>
          <Form.Item label="Keywords" name="keywords"><Select mode="tags" /></Form.Item>
          <Form.Item label="Office" name="office"><Cascader options={PLACES} /></Form.Item>
          <Form.Item label="Team" name="team"><TreeSelect treeData={TEAMS} treeDefaultExpandAll /></Form.Item>
          <Form.Item label="Owner" name="owner"><AutoComplete options={options(["Alice", "Bruno", "Chloe"])} /></Form.Item>
          <Form.Item label="Seats" name="seats"><InputNumber min={1} max={100} /></Form.Item>
          <Form.Item label="Notes" name="notes"><Input.TextArea showCount maxLength={200} /></Form.Item>
        </Col>
        <Col span={12}>
          <Form.Item label="Start date" name="start"><DatePicker /></Form.Item>
          <Form.Item label="Period" name="period"><DatePicker.RangePicker placeholder={["From", "To"]} /></Form.Item>
          <Form.Item label="First invoice" name="month"><DatePicker picker="month" /></Form.Item>
          <Form.Item label="Reminder" name="time"><TimePicker format="HH:mm" /></Form.Item>
          <Form.Item label="Billing" name="billing"><Radio.Group options={["Monthly", "Yearly"]} /></Form.Item>
          <Form.Item label="Size" name="size"><Radio.Group optionType="button" options={["Small", "Medium", "Large"]} /></Form.Item>
          <Form.Item label="Channels" name="channels"><Checkbox.Group options={["Email", "SMS", "Push"]} /></Form.Item>
          <Form.Item label="Auto renew" name="renew"><Switch /></Form.Item>
          <Form.Item label="Volume" name="volume"><Slider /></Form.Item>
          <Form.Item label="Rating" name="rating"><Rate /></Form.Item>
          <Form.Item label="View" name="view"><Segmented options={["List", "Board", "Calendar"]} /></Form.Item>
          <Form.Item label="Contract" name="file" valuePropName="data"><Upload beforeUpload={() => false}><Button icon={<UploadOutlined />}>Click to upload</Button></Upload></Form.Item>
          <Form.Item label={null}><Button type="primary" htmlType="submit">Submit</Button></Form.Item>
        </Col>
      </Row>
    </Form>
  );
}

function Records() {
  const [selected, setSelected] = useShared("selected", []);
  const [editing, setEditing] = useShared("editing", null);
  const [city, setCity] = useState("");
  const actions = (_, row) => (
    <Space>
      <Button icon={<EditOutlined />} onClick={() => setEditing(row.name)} />
      <Popconfirm title="Delete this user?" okText="Yes" cancelText="No" onConfirm={() => did(`delete ${row.name}`)}>
        <Button danger icon={<DeleteOutlined />} />
      </Popconfirm>
      <Dropdown menu={{ items: [{ key: "archive", label: "Archive" }, { key: "invite", label: "Invite" }], onClick: ({ key }) => did(`${key} ${row.name}`) }}>
        <a>More <DownOutlined /></a>
      </Dropdown>
    </Space>
  );
  const columns = [
    { title: "Name", dataIndex: "name" },
    { title: "Age", dataIndex: "age", sorter: (a, b) => a.age - b.age },
    { title: "City", dataIndex: "city" },
    { title: "Role", dataIndex: "role", render: (role) => <Tag>{role}</Tag>, filters: ["Admin", "Editor", "Viewer"].map((text) => ({ text, value: text })), onFilter: (role, row) => row.role === role },
    { title: "Active", render: (_, row) => <Switch defaultChecked={row.active} onChange={(on) => did(`${on ? "enable" : "disable"} ${row.name}`)} /> },
    { title: "Actions", render: actions },
  ];
  useState(() => Object.assign(window.state, { page: 1, pageSize: 10 }));
  const changed = (paging, filters, sorter) => Object.assign(window.state, { page: paging.current, pageSize: paging.pageSize, filter: filters.role, sort: sorter.order && `${sorter.field} ${sorter.order}` });
  const save = () => {
    did(`move ${editing} to ${city}`);
    setEditing(null);
    message.success("User saved");
  };
  return (
    <>
      <Input.Search placeholder="Search users" style={{ width: 300, marginBottom: 12 }} onSearch={(text) => did(`search ${text}`)} />
      <Table size="small" rowKey="name" columns={columns} dataSource={people(60)} onChange={changed} rowSelection={{ selectedRowKeys: selected, onChange: setSelected }}
        expandable={{ expandedRowRender: (row) => <p>Works from {row.city}</p>, onExpand: (_, row) => did(`expand ${row.name}`) }} />
      <Modal title="Edit user" open={!!editing} onOk={save} onCancel={() => setEditing(null)}>
        <Form name="user"><Form.Item label="City" name="city"><Input onChange={(event) => setCity(event.target.value)} /></Form.Item></Form>
      </Modal>
    </>
  );
}

function Navigation() {
  const [tab, setTab] = useShared("tab", "Overview");
  const [folds, setFolds] = useShared("folds", []);
  const [checked, setChecked] = useShared("checked", [], (keys) => keys.toSorted());
  const [granted, setGranted] = useShared("granted", []);
  const [drawer, setDrawer] = useShared("drawer", false);
  const item = (name, children) => ({ key: name, label: name, children });
  return (
    <Row gutter={24}>
      <Col span={5}><Menu mode="inline" onClick={({ key }) => did(key)} items={[item("Dashboard"), item("Settings", [item("Profile"), item("Security")])]} /></Col>
      <Col span={19}>
        <Space direction="vertical" size="large" style={{ width: "100%" }}>
          <Tabs activeKey={tab} onChange={setTab} items={["Overview", "Activity", "Invoices"].map((name) => item(name, `Nothing new under ${name.toLowerCase()}.`))} />
          <Collapse activeKey={folds} onChange={setFolds} items={[item("Shipping", "Ships in two days."), item("Returns", "Free for 30 days.")]} />
          <Tree checkable defaultExpandAll treeData={TEAMS} checkedKeys={checked} onCheck={setChecked} />
          <Transfer titles={["Available", "Granted"]} dataSource={["Read", "Write", "Deploy"].map((name) => item(name))} render={(entry) => entry.label} targetKeys={granted} onChange={setGranted} />
          <Button onClick={() => setDrawer(true)}>Open details</Button>
          <Drawer title="Details" open={drawer} onClose={() => setDrawer(false)}>Created last week.</Drawer>
        </Space>
      </Col>
    </Row>
  );
}

show({ form: Fields, table: Records, navigation: Navigation });
